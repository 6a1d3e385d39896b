// Package cluster computes a lab's tasks on other machines, through NATS.
//
// A [Dispatcher] puts each task in a JetStream work queue, and [Work] takes them
// out. JetStream decides who gets a task, and hands it on when its worker falls
// silent. The worker sends its result straight to the dispatcher, and
// acknowledges the task once that has it. A result with no one to take it is
// dropped, and a task that vanishes is sent again, so nothing in NATS is
// precious: the lab's database stays the only record.
package cluster

import (
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
)

const (
	taskStream   = "QLAB_TASKS"
	objectBucket = "QLAB_OBJECTS"

	// These subjects end in a task's id. A task's has its engine before that.
	taskPrefix   = "qlab.task."
	reportPrefix = "qlab.report."
	cancelPrefix = "qlab.cancel."
	// Workers say that they are there, regularly and at a roll call.
	presenceSubject = "qlab.presence"
	rollCallSubject = "qlab.rollcall"
	// exhaustedSubject is where JetStream tells of a task that it gives up on.
	exhaustedSubject = "$JS.EVENT.ADVISORY.CONSUMER.MAX_DELIVERIES." + taskStream + ".*"

	maxDeliveries = 5
	// leftovers is how long NATS keeps what a dead process did not clear away.
	leftovers = 6 * time.Hour
)

// A pace is how patient the two sides are with each other.
type pace struct {
	// beat is the time between a worker's signs of life, and silence how long
	// their lack takes to count as its death.
	beat, silence time.Duration
}

var usualPace = pace{beat: 500 * time.Millisecond, silence: 5 * time.Second}

// An order is a message in the work queue. Its parcel holds a compute.Task.
type order struct {
	ID     string `json:"id"`
	Engine string `json:"engine"`
	Wide   bool   `json:"wide,omitempty"`
	Task   parcel `json:"task"`
}

// A report is a worker's word on a task. The last has a Result or a Failure.
type report struct {
	// Delivery counts how often JetStream has handed the task out.
	Delivery uint64           `json:"delivery"`
	Progress float64          `json:"progress"`
	Result   *parcel          `json:"result,omitempty"`
	Failure  *compute.Refusal `json:"failure,omitempty"`
}

// A presence is a worker's word on itself. One that is leaving has no threads.
type presence struct {
	ID      string `json:"id"`
	Engine  string `json:"engine"`
	Threads int    `json:"threads"`
}

func workerFailure(message string) *compute.Refusal {
	return &compute.Refusal{Code: "WORKER_ERROR", Message: message}
}

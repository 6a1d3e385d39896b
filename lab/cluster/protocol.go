// Package cluster computes a lab's tasks on other machines, through NATS.
//
// A [Dispatcher] puts each task in a JetStream work queue, and [Work] takes them
// out. JetStream decides who gets a task, and redelivers it when its worker stops
// reporting. The worker sends its result straight to the dispatcher, and
// acknowledges the task once that has it. A result that nobody waits for is
// dropped, and a lost task is sent again, so NATS may lose its data at any time:
// the lab's database is the only record.
package cluster

import (
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
)

const (
	taskStream   = "QLAB_TASKS"
	objectBucket = "QLAB_OBJECTS"

	// These subjects end in a task's id. In the first, the engine version precedes it.
	taskPrefix   = "qlab.task."
	reportPrefix = "qlab.report."
	cancelPrefix = "qlab.cancel."
	// Workers publish heartbeats regularly, and at once when a dispatcher asks on discoverySubject.
	heartbeatSubject = "qlab.presence"
	discoverySubject = "qlab.rollcall"
	// exhaustedSubject is where JetStream announces a task that has used all its deliveries.
	exhaustedSubject = "$JS.EVENT.ADVISORY.CONSUMER.MAX_DELIVERIES." + taskStream + ".*"

	maxDeliveries = 5
	// maxAge is how long NATS keeps what a dead process did not delete.
	maxAge = 6 * time.Hour
)

// timing says how often a worker sends heartbeats and reports, and after how
// long without any it counts as dead.
type timing struct {
	interval, timeout time.Duration
}

var defaultTiming = timing{interval: 500 * time.Millisecond, timeout: 5 * time.Second}

// A taskMessage is an entry of the work queue. Its payload holds a compute.Task.
type taskMessage struct {
	ID     string `json:"id"`
	Engine string `json:"engine"`
	Wide   bool   `json:"wide,omitempty"`
	// Memory is set once a worker has had too little, so that others like it need not compile the task.
	Memory int64   `json:"memory,omitempty"`
	Task   payload `json:"task"`
}

// A report tells the dispatcher how a task is going. The last one has a Result or a Failure.
type report struct {
	// Delivery counts how often JetStream has delivered the task.
	Delivery uint64           `json:"delivery"`
	Progress float64          `json:"progress"`
	Result   *payload         `json:"result,omitempty"`
	Failure  *compute.Refusal `json:"failure,omitempty"`
	// Needs comes with the Failure of a worker that has too little memory. A worker with this many bytes may succeed.
	Needs int64 `json:"needs,omitempty"`
}

// A heartbeat is the status message that a worker sends regularly. A worker that
// is stopping sends one with no threads.
type heartbeat struct {
	ID      string `json:"id"`
	Engine  string `json:"engine"`
	Threads int    `json:"threads"`
	// Memory is the most that the worker can give to one task.
	Memory int64 `json:"memory,omitempty"`
	// Idle says that the worker's last request for a task went unanswered.
	Idle bool `json:"idle,omitempty"`
}

func workerFailure(message string) *compute.Refusal {
	return &compute.Refusal{Code: "WORKER_ERROR", Message: message}
}

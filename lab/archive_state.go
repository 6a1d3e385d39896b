package lab

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/store"
)

// mergeState brings in an archive's progress, device and calibration together.
func (l *Lab) mergeState(theirs store.State, options ImportOptions, added *Imported) error {
	return l.store.Write(func(tx *store.Tx) error {
		var err error
		added.Progress, err = tx.MergeProgress(theirs.Progress)
		if err != nil || theirs.Device == "" {
			return err
		}
		device, ours, err := tx.DeviceHistory()
		if err != nil {
			return err
		}
		shared := sharedVersions(ours, theirs.Calibrations)
		versions := theirs.Calibrations[shared:]
		switch {
		case options.TakeDevice && shared < len(ours):
			versions = appendedTo(ours, theirs.Calibrations)
		case len(versions) == 0:
			// The lab already has every version of the archive.
			return catchUpClock(tx, device, theirs.Device)
		case shared < len(ours):
			added.KeptDevice = len(appendedTo(ours, theirs.Calibrations)) > 0
			return nil
		}
		added.Calibrations = len(versions)
		if err := errors.Join(tx.RestoreCalibrations(versions), tx.SetDevice(store.JSON(theirs.Device))); err != nil {
			return err
		}
		return catchUpClock(tx, theirs.Device, device)
	})
}

// sharedVersions counts the versions with which two histories both begin.
func sharedVersions(ours, theirs []store.ArchivedCalibration) (n int) {
	for n < min(len(ours), len(theirs)) && ours[n].Version == theirs[n].Version && sameVersion(ours[n], theirs[n]) {
		n++
	}
	return n
}

// sameVersion ignores the number, and the time of a new lab's first version, which
// is the same in every lab.
func sameVersion(a, b store.ArchivedCalibration) bool {
	a.Version = b.Version
	if a.Reason == newLabReason {
		a.Created = b.Created
	}
	return a == b
}

// appendedTo numbers the versions that ours lacks to follow it, so that the
// last of theirs is in force.
func appendedTo(ours, theirs []store.ArchivedCalibration) (versions []store.ArchivedCalibration) {
	last := ours[len(ours)-1]
	for i, c := range theirs {
		same := func(own store.ArchivedCalibration) bool { return sameVersion(own, c) }
		if !slices.ContainsFunc(ours, same) || i == len(theirs)-1 && !same(last) {
			c.Version = last.Version + 1
			versions, last = append(versions, c), c
		}
	}
	return versions
}

// catchUpClock takes the other state if it is of the same device, later on.
func catchUpClock(tx *store.Tx, current, other string) error {
	var now, then experiments.Device
	if json.Unmarshal([]byte(current), &now) != nil || json.Unmarshal([]byte(other), &then) != nil {
		return nil // a new lab has no device
	}
	later := then.Hours > now.Hours
	now.Hours = then.Hours
	if later && now == then {
		return tx.SetDevice(store.JSON(other))
	}
	return nil
}

package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/store"
)

// mergeState brings in all that an archive holds besides its records, in one transaction.
func (l *Lab) mergeState(ctx context.Context, theirs store.State, options ImportOptions, added *Imported) error {
	return l.store.Write(func(tx *store.Tx) (err error) {
		added.Calibrations = 0
		if added.Progress, err = tx.MergeProgress(theirs.Progress); err != nil {
			return err
		}
		if added.AuditEntries, err = mergeAudit(tx, theirs.Audit); err != nil {
			return err
		}
		if err := l.mergeInstrument(ctx, tx, theirs, options, added); err != nil || theirs.Device == "" {
			return err
		}
		return l.mergeDevice(ctx, tx, theirs, options, added)
	})
}

func (l *Lab) mergeInstrument(ctx context.Context, tx *store.Tx, theirs store.State, options ImportOptions, added *Imported) error {
	ours, err := tx.InstrumentHistory()
	if err != nil {
		return err
	}
	var versions []store.ArchivedCalibration
	versions, added.KeptInstrument = versionsToAdd(ours, theirs.Instrument, options)
	return l.restoreVersions(ctx, tx, instrumentDevice, versions, added)
}

func (l *Lab) mergeDevice(ctx context.Context, tx *store.Tx, theirs store.State, options ImportOptions, added *Imported) error {
	device, ours, err := tx.DeviceHistory()
	if err != nil {
		return err
	}
	var versions []store.ArchivedCalibration
	versions, added.KeptDevice = versionsToAdd(ours, theirs.Calibrations, options)
	taken := len(versions) > 0 || options.TakeDevice && sharedVersions(ours, theirs.Calibrations) < len(ours)
	switch {
	case added.KeptDevice:
		return nil
	case !taken:
		return catchUpClock(tx, device, theirs.Device)
	}
	if err := errors.Join(l.restoreVersions(ctx, tx, simulatedDevice, versions, added), tx.SetDevice(store.JSON(theirs.Device))); err != nil {
		return err
	}
	return catchUpClock(tx, theirs.Device, device)
}

// versionsToAdd returns the archive's versions that continue the lab's history.
// If the two histories have diverged, the lab's is kept unless options say otherwise.
func versionsToAdd(ours, theirs []store.ArchivedCalibration, options ImportOptions) (versions []store.ArchivedCalibration, kept bool) {
	switch shared := sharedVersions(ours, theirs); {
	case shared == len(ours):
		return theirs[shared:], false
	case options.TakeDevice:
		return appendedTo(ours, theirs), false
	default:
		return nil, shared < len(theirs) && len(appendedTo(ours, theirs)) > 0
	}
}

func (l *Lab) restoreVersions(ctx context.Context, tx *store.Tx, device deviceName, versions []store.ArchivedCalibration, added *Imported) error {
	if len(versions) == 0 {
		return nil
	}
	added.Calibrations += len(versions)
	detail := fmt.Sprintf("version %d: imported from an archive", versions[len(versions)-1].Version)
	return errors.Join(tx.RestoreCalibrations(device.calibrations(), versions), l.audit(tx, PersonOf(ctx).Name, calibrationChanged, string(device), detail))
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

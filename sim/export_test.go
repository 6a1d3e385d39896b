package sim

// SetSnapshotBytes changes the room for snapshots, until restore is called.
func SetSnapshotBytes(bytes int64) (restore func()) {
	old := snapshotBytes
	snapshotBytes = bytes
	return func() { snapshotBytes = old }
}

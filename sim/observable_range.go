package sim

// Range bounds the observable's expectation: it is within radius of centre.
func (o Observable) Range() (centre, radius float64) { return o.terms.Range() }

package gateway

// WithoutPauses has the gateway look at a stack again at once.
func (g *Gateway) WithoutPauses() *Gateway {
	g.statusPause = 0
	return g
}

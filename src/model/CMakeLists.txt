filldown_layer(model unroll run)

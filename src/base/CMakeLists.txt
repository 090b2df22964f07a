filldown_layer(base)

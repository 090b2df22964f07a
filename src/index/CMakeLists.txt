filldown_layer(index)

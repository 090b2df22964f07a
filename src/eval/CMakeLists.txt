filldown_layer(eval)

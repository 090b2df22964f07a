filldown_layer(syntax)

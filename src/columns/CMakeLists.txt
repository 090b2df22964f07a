filldown_layer(columns)

filldown_layer(engine)

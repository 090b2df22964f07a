filldown_layer(plan)

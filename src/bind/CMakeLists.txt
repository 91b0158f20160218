imugi_layer(bind imugi_object)

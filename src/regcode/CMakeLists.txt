imugi_layer(regcode imugi_object)

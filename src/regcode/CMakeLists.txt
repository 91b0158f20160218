imugi_layer(regcode imugi_types)

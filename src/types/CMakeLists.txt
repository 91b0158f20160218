imugi_layer(types imugi_bind imugi_compiler)

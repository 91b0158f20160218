imugi_layer(syntax imugi_base)

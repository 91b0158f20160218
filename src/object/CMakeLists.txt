imugi_layer(object imugi_base imugi_bytecode)

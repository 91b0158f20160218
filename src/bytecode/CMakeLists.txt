imugi_layer(bytecode)

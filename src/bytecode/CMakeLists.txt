imugi_layer(bytecode imugi_syntax)

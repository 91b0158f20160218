imugi_layer(compiler imugi_bytecode)

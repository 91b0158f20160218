find_package(Threads REQUIRED)

imugi_layer(modules imugi_types Threads::Threads $<TARGET_NAME_IF_EXISTS:imugi_interp>)

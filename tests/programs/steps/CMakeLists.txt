file(GLOB sources CONFIGURE_DEPENDS *.cpp)
program(steps ${sources} ../cases/loop_graph.cpp ../cases/steering_kernels.cu)

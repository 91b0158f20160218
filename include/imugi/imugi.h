// Imugi's embedding API: Python 3.11 inside a C++20 program, with limits and nothing granted by default.
//
//   imugi::Interpreter python({.memory_limit = 64 << 20});
//   python.module("shop").def("unit_price", [&](std::string_view sku) { return prices.at(sku); });
//   python.run(script, {.time = 50ms});
//   double total = python.global("total")("tea", 3).as<double>();
#pragma once

#include <imugi/convert.h>
#include <imugi/errors.h>
#include <imugi/interpreter.h>
#include <imugi/module.h>
#include <imugi/options.h>
#include <imugi/value.h>

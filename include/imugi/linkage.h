// How the API's names are exported. Hosts see them in `imugi`.
#pragma once

#define IMUGI_API __attribute__((visibility("default")))

// The runtime has an Interpreter and a Module of its own, so there the inner namespace must not be inline.
#ifdef IMUGI_IMPLEMENTATION
#define IMUGI_NAMESPACE imugi::v1
#else
#define IMUGI_NAMESPACE imugi::inline v1
#endif

// The build of a host that links statically defines this as the standard library's folder.
#ifndef IMUGI_LIBRARY_FOLDER
#define IMUGI_LIBRARY_FOLDER ""
#endif

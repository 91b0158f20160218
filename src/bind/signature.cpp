#include "bind/bind.h"

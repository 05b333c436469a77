#pragma once

#include "edit/builder/settings.h"

#pragma once

#include "stoker/device.hpp"
#include "stoker/error.hpp"
#include "stoker/making.hpp"
#include "stoker/module.hpp"
#include "stoker/npy.hpp"
#include "stoker/ops.hpp"
#include "stoker/query.hpp"
#include "stoker/queue.hpp"
#include "stoker/reductions.hpp"
#include "stoker/tensor_map.hpp"
#include "stoker/timestamps.hpp"
#include "stoker/triton.hpp"

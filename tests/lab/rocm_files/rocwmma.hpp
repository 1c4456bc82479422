#pragma once

namespace rocwmma {}

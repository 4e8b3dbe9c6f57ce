#pragma once

enum class Service { Pickup, Standard, Express };

int shipping_cents(Service service, int kilograms);

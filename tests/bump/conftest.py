from tests.upstream.fixtures import clock, elsewhere, guard, limit, services

__all__ = ["clock", "elsewhere", "guard", "limit", "services"]

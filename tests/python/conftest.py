import os

from hypothesis import HealthCheck, settings

# Several workers, however many cores there are.
os.environ["ANYN_THREADS"] = "5"

examples = int(os.environ.get("ANYN_TEST_EXAMPLES", 15 if os.environ.get("ANYN_SANITIZE") else 60))
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=examples,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

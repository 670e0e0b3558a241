"""The product's settings, in a throwaway home. The database is a file, as races need one."""

import atexit
import os
import shutil
import tempfile

os.environ["METAEVAL_HOME"] = tempfile.mkdtemp(prefix="metaeval-tests-")
os.environ.pop("METAEVAL_PUBLIC_URL", None)
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the test models are tiny, and this is repeatable
atexit.register(shutil.rmtree, os.environ["METAEVAL_HOME"], ignore_errors=True)

from metaeval.settings import *  # noqa: E402, F403
from metaeval.settings import DATABASES, HOME  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

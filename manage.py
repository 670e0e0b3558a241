#!/usr/bin/env python
from metaeval.cli import main

if __name__ == "__main__":
    main()

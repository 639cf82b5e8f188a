#!/bin/sh
# A Chromium that reads its commands and never answers, so that jobs stay unfinished.
exec cat <&3

#!/usr/bin/env bash
# Installs what is missing, builds build/droves and runs the quadruped. Arguments go to `droves run`.
source "$(dirname "$0")/environment.sh"

configure build
build build --target droves_cli
build/droves run configs/quadruped.yaml --out results --overwrite "$@"

#!/bin/bash
# A rank for each GPU. Usage: sbatch profiles/slurm/several_gpus.sbatch [FLAGS OF optmc price]
#SBATCH --job-name=optmc-several-gpus
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=2
#SBATCH --gpus-per-node=4
#SBATCH --time=10
set -euo pipefail
source profiles/slurm/common.sh

# The ranks of a node share its GPUs out among themselves.
"${launch[@]}" "${price[@]}" --backend cuda "$@"

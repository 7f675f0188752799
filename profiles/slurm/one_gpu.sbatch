#!/bin/bash
# One GPU. Usage: sbatch profiles/slurm/one_gpu.sbatch [FLAGS OF optmc price]
#SBATCH --job-name=optmc-one-gpu
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=2
#SBATCH --gpus-per-node=1
#SBATCH --time=10
set -euo pipefail
source profiles/slurm/common.sh

"${price[@]}" --backend cuda "$@"

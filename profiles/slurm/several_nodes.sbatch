#!/bin/bash
# Several CPU nodes. Usage: sbatch profiles/slurm/several_nodes.sbatch [FLAGS OF optmc price]
#SBATCH --job-name=optmc-several-nodes
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --time=10
set -euo pipefail
source profiles/slurm/common.sh

"${launch[@]}" "${price[@]}" --backend cpu "$@"

#!/bin/bash
# One log for each task, and then one report for the job. Add your site's GPU options:
#
#   sbatch --ntasks=8 --gpus-per-task=1 job.sbatch ./solver input.dat
#
#SBATCH --job-name=profiled

eval "$(gpuprofile env)"
logs=logs/$SLURM_JOB_ID
GPU_PROFILE=1 GPU_PROFILE_LOG=$logs/rank%r.jsonl.zst srun "$@"
status=$?

gpuprofile report "$logs"
exit "$status"

# An indexed job whose pods each write one log. The image has never heard of gpuprofile: the volume
# "gpuprofile" holds the unpacked tarball. Put in your own image, command and claims.
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  completionMode: Indexed # Sets JOB_COMPLETION_INDEX, which becomes the rank.
  completions: 4
  parallelism: 4
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: train
          image: your-image
          command: [python, train.py]
          env:
            - {name: GPU_PROFILE, value: "1"}
            - {name: CUDA_INJECTION64_PATH, value: /opt/gpuprofile/lib/libgpuprofile.so}
            - {name: NVTX_INJECTION64_PATH, value: /opt/gpuprofile/lib/libgpuprofile.so}
            # Kubernetes sets no variable for the job, and jobs with no id cannot be told apart.
            - name: GPU_PROFILE_JOB
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['job-name']"}
            - {name: GPU_PROFILE_LOG, value: "/logs/%j/rank%r.jsonl.zst"}
          resources:
            limits: {nvidia.com/gpu: 1}
          volumeMounts:
            - {name: gpuprofile, mountPath: /opt/gpuprofile, readOnly: true}
            - {name: logs, mountPath: /logs}
      volumes:
        - name: gpuprofile
          persistentVolumeClaim: {claimName: gpuprofile, readOnly: true}
        - name: logs
          persistentVolumeClaim: {claimName: gpu-logs}

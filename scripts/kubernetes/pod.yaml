# One run on one node, with all of its GPUs. gpuvet-kubernetes fills in what stands between @ signs.
apiVersion: v1
kind: Pod
metadata:
  generateName: gpuvet-
  labels:
    app.kubernetes.io/name: gpuvet
    app.kubernetes.io/instance: "@RUN@"
  annotations:
    gpuvet/node: "@NODE@"
spec:
  restartPolicy: Never
  activeDeadlineSeconds: @SECONDS@
  automountServiceAccountToken: false
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchFields:
              - {key: metadata.name, operator: In, values: ["@NODE@"]}
  # A node is often tainted or cordoned until it has been accepted.
  tolerations:
    - operator: Exists
  securityContext:
    runAsNonRoot: true
    runAsUser: 65534
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: gpuvet
      image: "@IMAGE@"
      # The log is the result alone, or else what went wrong.
      command:
        - sh
        - -c
        - gpuvet run --output result.json "$@" >log 2>&1; cat result.json 2>/dev/null || cat log
        - sh
      args: ["--hostname", "@NODE@", @OPTIONS@]
      workingDir: /tmp
      resources:
        limits:
          nvidia.com/gpu: "@GPUS@"
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: scratch, mountPath: /tmp}
        # For NCCL.
        - {name: shared-memory, mountPath: /dev/shm}
  volumes:
    - {name: scratch, emptyDir: {}}
    - {name: shared-memory, emptyDir: {medium: Memory}}

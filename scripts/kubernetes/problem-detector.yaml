# Runs `gpuvet doctor` every minute on each GPU node, as a plugin of node-problem-detector, which
# sets the node's condition GpuProblem. Give both images their full names before applying it.
apiVersion: v1
kind: ServiceAccount
metadata: {name: gpuvet-doctor, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: gpuvet-doctor}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:node-problem-detector"}
subjects:
  - {kind: ServiceAccount, name: gpuvet-doctor, namespace: kube-system}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: gpuvet-doctor, namespace: kube-system}
data:
  monitor.json: |
    {
      "plugin": "custom",
      "source": "gpuvet",
      "pluginConfig": {"invoke_interval": "60s", "timeout": "55s", "max_output_length": 80,
                       "concurrency": 1, "enable_message_change_based_condition_update": true},
      "conditions": [
        {"type": "GpuProblem", "reason": "GpuvetPassed", "message": "gpuvet doctor finds no fault"}
      ],
      "rules": [
        {"type": "permanent", "condition": "GpuProblem", "reason": "GpuvetFailed",
         "path": "/opt/gpuvet/bin/gpuvet",
         "args": ["doctor", "--exit-codes", "node-problem-detector", "--timeout-scale", "0.3"]}
      ]
    }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: gpuvet-doctor, namespace: kube-system}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: gpuvet-doctor}
  template:
    metadata:
      labels: {app.kubernetes.io/name: gpuvet-doctor}
    spec:
      serviceAccountName: gpuvet-doctor
      nodeSelector: {nvidia.com/gpu.present: "true"}
      tolerations:
        - operator: Exists
      # The runtime brings the driver's libraries. The pod asks for no GPU, and so takes none.
      runtimeClassName: nvidia
      initContainers:
        - name: gpuvet
          image: gpuvet
          command: [cp, -R, /opt/gpuvet/bin, /opt/gpuvet/lib, /shared]
          volumeMounts:
            - {name: gpuvet, mountPath: /shared}
      containers:
        - name: detector
          image: node-problem-detector:v0.8.21
          command:
            - /node-problem-detector
            - --logtostderr
            - --config.custom-plugin-monitor=/config/monitor.json
          env:
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: "compute,utility"}
          # For the Xids in /dev/kmsg.
          securityContext: {privileged: true}
          resources:
            requests: {cpu: 20m, memory: 256Mi}
          volumeMounts:
            - {name: gpuvet, mountPath: /opt/gpuvet, readOnly: true}
            - {name: config, mountPath: /config, readOnly: true}
      volumes:
        - {name: gpuvet, emptyDir: {}}
        - {name: config, configMap: {name: gpuvet-doctor}}

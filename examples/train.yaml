# replicas counts slices, and parallelism the hosts of each. GKE injects each pod's TPU variables.
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: "tpu-job"
  annotations:
    alpha.jobset.sigs.k8s.io/exclusive-topology: cloud.google.com/gke-nodepool
spec:
  replicatedJobs:
  - name: slice
    replicas: 1
    template:
      spec:
        parallelism: 8
        completions: 8
        completionMode: Indexed
        backoffLimit: 0
        template:
          spec:
            restartPolicy: Never
            nodeSelector:
              cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
              cloud.google.com/gke-tpu-topology: 4x8
            containers:
            - name: main
              image: "python:3.12"
              command:
              - "sh"
              - "-c"
              - "{ python3 -m pip install --quiet \"jax[tpu]\" || { export PYTHONPATH=\"$HOME/.cache/jax-smoke-test\"; python3 -m pip install --quiet --target \"$PYTHONPATH\" \"jax[tpu]\"; }; } && python3 -c \"import jax, os; print('worker=%s process_index=%d' % (os.getenv('TPU_WORKER_ID') or os.uname()[1].split('.')[0].split('-')[-1], jax.process_index()), jax.device_count(), jax.local_devices())\""
              ports:
              - containerPort: 8471
              - containerPort: 8080
              - containerPort: 8431
              resources:
                requests:
                  google.com/tpu: "4"
                limits:
                  google.com/tpu: "4"

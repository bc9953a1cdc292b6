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
            volumes:
            - name: shared-memory
              emptyDir: {medium: Memory}
            containers:
            - name: main
              image: "python:3.12"
              command:
              - "sh"
              - "-c"
              - "has() { python3 -c \"import importlib.util, sys; sys.exit(not importlib.util.find_spec('$1'))\"; }\nadd_jax() { python3 -m pip install --quiet \"$@\" \"jax[tpu]\"; }\nif has jax; then\n  :\nelif has libtpu; then\n  # That libtpu may belong to PyTorch, so JAX gets a folder of its own.\n  own=$HOME/.cache/jax-smoke-test\n  export PYTHONPATH=\"$own${PYTHONPATH:+:$PYTHONPATH}\"\n  has jax || add_jax --target \"$own\" || exit\nelse\n  # A system Python may take packages only for this user.\n  add_jax || add_jax --target \"$$(python3 -m site --user-site)\" || exit\nfi\npython3 -c \"import jax, os; host = os.uname()[1].split('.')[0]; print('worker=%s process_index=%d host=%s' % (os.getenv('TPU_WORKER_ID') or host.split('-')[-1], jax.process_index(), host), jax.device_count(), jax.local_devices())\nimport sys\ndevices, slices = (int(flag.split('=')[1]) for flag in sys.argv[1:])\nfound = jax.device_count(), jax.local_devices()[0].platform\nif found != (devices * slices, 'tpu'):\n    sys.exit('The smoke test found %d %s devices, and not %d TPU devices.' % (*found, devices * slices))\n\" --slice-devices=32 --slices=1"
              volumeMounts:
              - {name: shared-memory, mountPath: /dev/shm}
              ports:
              - containerPort: 8471
              - containerPort: 8080
              - containerPort: 8431
              resources:
                requests:
                  google.com/tpu: "4"
                limits:
                  google.com/tpu: "4"

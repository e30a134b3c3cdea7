# Self-play that writes its games to a volume. Put a net on the volume as net.pb.gz, build an image from
# deploy/Containerfile, and give its name under `image` below.
# A pod that is killed is replaced, and its successor resumes the unfinished games. The volume must support flock.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: leeward-games
spec:
  accessModes: [ReadWriteOnce] # For pods on several nodes, use ReadWriteMany.
  resources:
    requests:
      storage: 20Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: leeward-selfplay
spec:
  parallelism: 1
  completions: 10 # Each completion is one run, with as many games as --games says.
  backoffLimit: 5
  podFailurePolicy:
    rules:
      - action: Ignore # A pod that is preempted does not count towards backoffLimit.
        onPodConditions:
          - type: DisruptionTarget
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1 # The engine saves as it plays, and needs no time to shut down.
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
      containers:
        - name: leeward
          image: leeward:latest
          imagePullPolicy: IfNotPresent
          args:
            - selfplay
            - --weights=/data/net.pb.gz
            - --visits=800
            - --games=1000
            - --parallelism=32
            - --training=true
            - --training-dir=/data/games
          resources:
            limits:
              cpu: "4"
              memory: 4Gi
              # nvidia.com/gpu: 1
          volumeMounts:
            - name: data
              mountPath: /data
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: leeward-games

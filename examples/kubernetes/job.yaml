# A job of four ranks, one in each pod. docs/kubernetes.md explains it.
#   IMAGE=... TOKEN=$(openssl rand -hex 32) envsubst <job.yaml | kubectl create -f -
apiVersion: v1
kind: Secret
metadata:
  name: app
stringData:
  token: "${TOKEN}"
---
# A headless service gives each pod a name, such as app-0.app.
apiVersion: v1
kind: Service
metadata:
  name: app
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    job-name: app
---
apiVersion: batch/v1
kind: Job
metadata:
  name: app
spec:
  completionMode: Indexed
  # These two and REPRISE_SIZE must be equal, since all ranks run at once.
  completions: 4
  parallelism: 4
  # One pod that starts again cannot enter a job that has begun, so a failed pod fails the job.
  backoffLimit: 0
  template:
    spec:
      subdomain: app
      restartPolicy: Never
      enableServiceLinks: false
      containers:
        - name: rank
          image: "${IMAGE}"
          command: [/opt/reprise/bin/reprise, java, /app/App.java]
          env:
            - {name: REPRISE_SIZE, value: "4"}
            - {name: REPRISE_RENDEZVOUS, value: "app-0.app:29400"}
            - {name: REPRISE_TOKEN_FILE, value: "/run/reprise/token"}
            # The first pod waits while the last one's node pulls the image.
            - {name: REPRISE_JOIN_TIMEOUT, value: "600s"}
          volumeMounts:
            - {name: token, mountPath: /run/reprise, readOnly: true}
      volumes:
        - name: token
          secret:
            secretName: app

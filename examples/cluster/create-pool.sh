#!/bin/sh
gcloud container node-pools create train --cluster=demo \
  --machine-type=ct6e-standard-4t --tpu-topology=4x4 --num-nodes=4

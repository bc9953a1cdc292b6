package main

import (
	"context"
	"encoding/json"
	"os"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	jobsetv1 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
	"sigs.k8s.io/jobset/pkg/controllers"
)

// emptyCluster holds one JobSet, and hands over each Job that is created.
type emptyCluster struct {
	client.Client
	jobs    *jobsetv1.JobSet
	created chan *batchv1.Job
}

func (c emptyCluster) Get(_ context.Context, _ client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	if wanted, ok := object.(*jobsetv1.JobSet); ok {
		c.jobs.DeepCopyInto(wanted)
	}
	return nil
}

func (emptyCluster) List(context.Context, client.ObjectList, ...client.ListOption) error { return nil }

func (c emptyCluster) Create(_ context.Context, object client.Object, _ ...client.CreateOption) error {
	if job, ok := object.(*batchv1.Job); ok {
		c.created <- job
	}
	return nil
}

type droppedStatus struct{ client.SubResourceWriter }

func (droppedStatus) Update(context.Context, client.Object, ...client.SubResourceUpdateOption) error {
	return nil
}

func (emptyCluster) Status() client.SubResourceWriter { return droppedStatus{} }

// printPodMetadata prints, for each Job that JobSet's controller creates, what its pods get.
func printPodMetadata(jobs *jobsetv1.JobSet, scheme *runtime.Scheme) error {
	for i := range jobs.Spec.ReplicatedJobs {
		if jobs.Spec.ReplicatedJobs[i].GroupName == "" {
			jobs.Spec.ReplicatedJobs[i].GroupName = "default" // As its CRD does.
		}
	}
	jobs.Spec.Network = &jobsetv1.Network{}
	cluster := emptyCluster{jobs: jobs, created: make(chan *batchv1.Job, 1000)}
	controller := controllers.NewJobSetReconciler(cluster, scheme, &events.FakeRecorder{})
	if _, err := controller.Reconcile(context.Background(), reconcile.Request{}); err != nil {
		return err
	}
	close(cluster.created)
	for job := range cluster.created {
		if err := json.NewEncoder(os.Stdout).Encode(job.Spec.Template.ObjectMeta); err != nil {
			return err
		}
	}
	return nil
}

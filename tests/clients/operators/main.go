// Reads a JobSet, a LeaderWorkerSet or a RayCluster, and puts it through its operator's own decoding, defaults and
// validation. It prints what a LeaderWorkerSet would inject into each pod of its first group, as JSON. A Service
// may follow that, and must select its leaders. With an argument, it prints the labels and annotations of a JobSet's pods.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"

	jsonpatch "github.com/evanphx/json-patch/v5"
	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	rayutils "github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	serializer "k8s.io/apimachinery/pkg/runtime/serializer/json"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	jobsetv1 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
	jobsethooks "sigs.k8s.io/jobset/pkg/webhooks"
	lwsv1 "sigs.k8s.io/lws/api/leaderworkerset/v1"
	accelerators "sigs.k8s.io/lws/pkg/utils/accelerators"
	lwshooks "sigs.k8s.io/lws/pkg/webhooks"
)

// review sends an object to a webhook, and gives it back with the webhook's changes.
func review(hooks http.Handler, path string, object []byte) ([]byte, error) {
	var exchange admissionv1.AdmissionReview
	exchange.APIVersion, exchange.Kind = "admission.k8s.io/v1", "AdmissionReview"
	exchange.Request = &admissionv1.AdmissionRequest{Operation: admissionv1.Create, Object: runtime.RawExtension{Raw: object}}
	body, err := json.Marshal(exchange)
	if err != nil {
		return nil, err
	}
	request := httptest.NewRequest(http.MethodPost, path, bytes.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	reply := httptest.NewRecorder()
	hooks.ServeHTTP(reply, request)
	if err := json.Unmarshal(reply.Body.Bytes(), &exchange); err != nil {
		return nil, err
	}
	if !exchange.Response.Allowed {
		return nil, errors.New(exchange.Response.Result.Message)
	}
	if len(exchange.Response.Patch) == 0 {
		return object, nil
	}
	patch, err := jsonpatch.DecodePatch(exchange.Response.Patch)
	if err != nil {
		return nil, err
	}
	return patch.Apply(object)
}

// The type of JobSet's webhook is private, so it is reached through a manager that is never started.
func admitJobSet(jobs *jobsetv1.JobSet, scheme *runtime.Scheme) error {
	for i := range jobs.Spec.ReplicatedJobs {
		jobs.Spec.ReplicatedJobs[i].GroupName = "default" // As its CRD does.
	}
	idle, err := manager.New(&rest.Config{Host: "http://127.0.0.1:9"}, manager.Options{Scheme: scheme})
	if err != nil {
		return err
	}
	if err := jobsethooks.Setup(idle); err != nil {
		return err
	}
	object, err := json.Marshal(jobs)
	for _, step := range []string{"mutate", "validate"} {
		if err == nil {
			object, err = review(idle.GetWebhookServer().WebhookMux(), "/"+step+"-jobset-x-k8s-io-v1alpha2-jobset", object)
		}
	}
	return err
}

func admitLeaderWorkerSet(set *lwsv1.LeaderWorkerSet) error {
	set.Namespace = "default"
	var hook lwshooks.LeaderWorkerSetWebhook
	if err := hook.Default(context.Background(), set); err != nil {
		return err
	}
	if _, err := hook.ValidateCreate(context.Background(), set); err != nil {
		return err
	}
	group := set.Spec.LeaderWorkerTemplate
	leader := corev1.Pod{Spec: group.WorkerTemplate.Spec}
	if group.LeaderTemplate != nil {
		leader.Spec = group.LeaderTemplate.Spec
	}
	for index := range int(*group.Size) {
		pod := leader.DeepCopy()
		pod.Name, pod.Spec.Subdomain = set.Name+"-0", set.Name
		pod.Labels = map[string]string{lwsv1.WorkerIndexLabelKey: strconv.Itoa(index)}
		pod.Annotations = map[string]string{}
		if index > 0 {
			pod.Spec.Containers = group.WorkerTemplate.DeepCopy().Spec.Containers
			pod.Name += "-" + strconv.Itoa(index)
			accelerators.AddTPUAnnotations(leader, pod.Annotations)
		}
		if err := accelerators.AddTPUVariables(pod, int(*group.Size)); err != nil {
			return err
		}
		if err := json.NewEncoder(os.Stdout).Encode(pod.Spec.Containers[0].Env); err != nil {
			return err
		}
	}
	return nil
}

func admitService(service *corev1.Service, set *lwsv1.LeaderWorkerSet) error {
	leaders := map[string]string{lwsv1.SetNameLabelKey: set.Name, lwsv1.WorkerIndexLabelKey: "0"}
	if service.Name == set.Name || !maps.Equal(service.Spec.Selector, leaders) {
		return errors.New("the Service needs a name of its own, and must select the leaders")
	}
	return nil
}

func admit() error {
	scheme := runtime.NewScheme()
	adders := runtime.NewSchemeBuilder(corev1.AddToScheme, jobsetv1.AddToScheme, lwsv1.AddToScheme, rayv1.AddToScheme)
	text, err := io.ReadAll(os.Stdin)
	if err := errors.Join(err, adders.AddToScheme(scheme)); err != nil {
		return err
	}
	strict := serializer.SerializerOptions{Yaml: true, Strict: true}
	decoder := serializer.NewSerializerWithOptions(serializer.DefaultMetaFactory, scheme, scheme, strict)
	first, second, hasService := bytes.Cut(text, []byte("\n---\n"))
	object, _, err := decoder.Decode(first, nil, nil)
	if err != nil {
		return err
	}
	switch workload := object.(type) {
	case *jobsetv1.JobSet:
		if len(os.Args) > 1 {
			return printPodMetadata(workload, scheme)
		}
		return admitJobSet(workload, scheme)
	case *lwsv1.LeaderWorkerSet:
		if hasService {
			var service corev1.Service
			if _, _, err := decoder.Decode(second, nil, &service); err != nil {
				return err
			}
			if err := admitService(&service, workload); err != nil {
				return err
			}
		}
		return admitLeaderWorkerSet(workload)
	case *rayv1.RayCluster:
		return errors.Join(rayutils.ValidateRayClusterMetadata(workload.ObjectMeta),
			rayutils.ValidateRayClusterSpec(&workload.Spec, workload.Annotations))
	}
	return fmt.Errorf("no operator here takes a %T", object)
}

func main() {
	if err := admit(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

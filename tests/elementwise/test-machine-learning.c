#include "run/session.h"
#include "support/op-case.h"

#define ROWS "opset ai.onnx.ml 3; init x float32[2,2]=1,3,4,-2;"

/* One test of feature 0 against 2, whose leaves give 10 and 20. */
#define STUMP(next)                                                                                          \
  " nodes_treeids=[0,0,0] nodes_nodeids=[0,1,2] nodes_featureids=[0,0,0] nodes_values=[2.0,0.0,0.0]"         \
  " nodes_modes=[BRANCH_LEQ,LEAF,LEAF] nodes_truenodeids=[" next ",0,0] nodes_falsenodeids=[2,0,0]"
#define REGRESSOR(next)                                                                                      \
  ROWS "y = ai.onnx.ml:TreeEnsembleRegressor(x) n_targets=1 target_treeids=[0,0] target_nodeids=[1,2]"       \
       " target_ids=[0,0] target_weights=[10.0,20.0]" STUMP (next)

static const OpCase cases[] = {
  { "/ml/scaler", ROWS "y = ai.onnx.ml:Scaler(x) offset=[1.0] scale=[1.0,2.0]", "float32[2,2]=0,4,3,-6" },
  { "/ml/scaler-misfit", ROWS "y = ai.onnx.ml:Scaler(x) scale=[1.0,2.0,3.0]", NULL, GRAFT_ERROR_ATTRIBUTE },
  { "/ml/normalizer", ROWS "y = ai.onnx.ml:Normalizer(x) norm=L1",
    "float32[2,2]=0.25,0.75,0.6666667,-0.3333333" },
  { "/ml/imputer", ROWS "y = ai.onnx.ml:Imputer(x) imputed_value_floats=[7.0,8.0] replaced_value_float=3.0",
    "float32[2,2]=1,8,4,-2" },
  { "/ml/extractor-range", ROWS "init i int64[1]=2; y = ai.onnx.ml:ArrayFeatureExtractor(x, i)", NULL,
    GRAFT_ERROR_RUNTIME },
  { "/ml/vectorizer", ROWS "y = ai.onnx.ml:FeatureVectorizer(x, x) inputdimensions=[1,3]",
    "float32[2,4]=1,1,3,0,4,4,-2,0" },
  { "/ml/labels",
    ROWS "y = ai.onnx.ml:LabelEncoder(x) keys_floats=[3.0,4.0] values_strings=[a,b] default_string=z",
    "string[2,2]=z,a,b,z" },
  { "/ml/first-labels",
    "opset ai.onnx.ml 1; init x string[2]=b,c; y = ai.onnx.ml:LabelEncoder(x) classes_strings=[a,b]",
    "int64[2]=1,-1" },
  { "/ml/categories",
    "opset ai.onnx.ml 1; init x int64[1]=9; y = ai.onnx.ml:CategoryMapper(x) cats_strings=[a,b] "
    "cats_int64s=[5,9]",
    "string[1]=b" },
  { "/ml/one-hot-unknown", ROWS "y = ai.onnx.ml:OneHotEncoder(x) cats_int64s=[1,3] zeros=0", NULL,
    GRAFT_ERROR_RUNTIME },
  { "/ml/linear-label",
    ROWS "y, z = ai.onnx.ml:LinearClassifier(x) coefficients=[1.0,-1.0] intercepts=[0.0] "
         "classlabels_strings=[no,yes]",
    "string[2]=no,yes" },
  { "/ml/linear-logistic-pair",
    ROWS "z, y = ai.onnx.ml:LinearClassifier(x) coefficients=[1.0,2.0] intercepts=[0.0] "
         "classlabels_ints=[0,1] post_transform=LOGISTIC",
    "float32[2,2]=0.000911051,0.999089,0.5,0.5" },
  { "/ml/linear-symbolic",
    "opset ai.onnx.ml 1; input x float32[n,2]; y = ai.onnx.ml:LinearRegressor(x) coefficients=[1.0,2.0]",
    "float32[n, 1]" },
  { "/ml/linear-misfit", ROWS "y = ai.onnx.ml:LinearRegressor(x) coefficients=[1.0]", NULL,
    GRAFT_ERROR_ATTRIBUTE },
  { "/ml/svm",
    ROWS "y = ai.onnx.ml:SVMRegressor(x) n_supports=1 support_vectors=[1.0,1.0] coefficients=[2.0] rho=[1.0] "
         "kernel_type=POLY kernel_params=[1.0,0.0,2.0]",
    "float32[2,1]=33,9" },
  { "/ml/tree", REGRESSOR ("1") " base_values=[0.5]", "float32[2,1]=10.5,20.5" },
  { "/ml/tree-circle", REGRESSOR ("0"), NULL, GRAFT_ERROR_ATTRIBUTE },
  { "/ml/tree-dangling", REGRESSOR ("7"), NULL, GRAFT_ERROR_ATTRIBUTE },
  { "/ml/tree-of-two-classes",
    ROWS "l, y = ai.onnx.ml:TreeEnsembleClassifier(x) classlabels_int64s=[0,1] class_treeids=[0,0] "
         "class_nodeids=[1,2]"
         " class_ids=[0,0] class_weights=[0.25,1.0]" STUMP ("1"),
    "float32[2,2]=0.75,0.25,0,1" },
};

static GraftInfo *
compute (const char *text, GraftInfo *input)
{
  g_autoptr (GraftModel) model = test_model (text);
  g_autoptr (GraftSession) session = graft_session_new (model, 1);
  g_autoptr (GHashTable) feeds = graft_feeds_new ();
  g_autoptr (GraftRun) run = NULL;
  g_autoptr (GError) error = NULL;

  if (input != NULL)
    g_hash_table_insert (feeds, g_strdup ("m"), graft_info_ref (input));
  run = graft_session_run (session, &(GraftRunRequest){ .feeds = feeds }, NULL, &error);
  g_assert_true (run != NULL && graft_run_check (run, NULL, &error));
  return graft_info_ref (graft_run_get (run, test_value (model, "y")));
}

static void
assert_from_map (GraftInfo *map, const char *node, const char *want)
{
  g_autofree char *text =
      g_strconcat ("opset ai.onnx.ml 3; input m; y = ai.onnx.ml:", node, "; output y", NULL);
  g_autoptr (GraftInfo) result = compute (text, map);

  test_assert_tensor (result->tensor, want);
}

static void
test_maps (void)
{
  g_autoptr (GraftInfo) maps =
      compute (ROWS "y = ai.onnx.ml:ZipMap(x) classlabels_int64s=[3,1]; output y", NULL);

  g_assert_cmpuint (maps->items->len, ==, 2);
  assert_from_map (maps->items->pdata[1], "DictVectorizer(m) int64_vocabulary=[1,2,3]",
                   "float32[1,3]=-2,0,4");
  assert_from_map (maps->items->pdata[0], "CastMap(m) cast_to=TO_INT64", "int64[1,2]=3,1");
  assert_from_map (maps->items->pdata[0], "CastMap(m) map_form=SPARSE max_map=3", "float32[1,3]=0,3,0");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_op_cases (cases, G_N_ELEMENTS (cases));
  g_test_add_func ("/ml/maps", test_maps);
  return g_test_run ();
}

/* preprocess and postprocess, against numbers worked out on paper. */
#include "compose/line-case.h"

#define CONV(attrs)                                                                                          \
  "input x float32[n,3,1,2]; init w float32[1,3,1,1]=1,10,100; y = Conv(x, w) " attrs "; output y"
#define AS_IS "input x float32[1,3,1,2]; y = Neg(x); output y float32[1,3,1,2]"
#define CAMERA "preprocess x --type uint8 --layout NHWC --order BGR --scale 1/2 --mean 1,2,3 --std 1,2,4"
/* Prepared, they are red 2 and 5, green 0 and 1.5, and blue -0.5 and 0.25. */
#define PIXELS "x=uint8[1,1,2,3]=2,4,6,8,10,12"
#define SCORES "input x float32[n,3]; y = Neg(x); output y float32[n,3]"
#define DETECTOR(shape)                                                                                      \
  "input x float32[" shape                                                                                   \
  "]; init lo float32[]=0; init hi float32[]=1; y = Clip(x, lo, hi); output y float32[" shape "]"

static const LineCase cases[] = {
  { "/preprocess/nodes", AS_IS, CAMERA, "in x:uint8[1,1,2,3]|Gather(|Sub(|Mul(", .feeds = PIXELS,
    "float32[1,3,1,2]=-2,-5,0,-1.5,0.5,-0.25" },
  { "/preprocess/folded", CONV (""), CAMERA, " to=1; y=Conv(", "all the arithmetic", .feeds = PIXELS,
    "float32[1,1,1,2]=-48,45" },
  { "/preprocess/padded", CONV ("pads=[0,1,0,0]"), CAMERA, "Sub(", "The mean stays a node", .feeds = PIXELS,
    "float32[1,1,1,3]=0,-48,45" },
  { "/preprocess/shared-weights", CONV ("") "; input z float32[1,3,1,1]; other = Conv(z, w); output other",
    CAMERA, "init w:float32[1,3,1,1]=1,10,100" },
  { "/preprocess/channels-last",
    "input x float32[n,1,2,3]; init w float32[1,3,1,1]=1,10,100; t = Transpose(x) perm=[0,3,1,2]; y = "
    "Conv(t, w); output y",
    CAMERA, "in x:uint8[n,1,2,3]", "all the arithmetic", .feeds = PIXELS, "float32[1,1,1,2]=-48,45" },
  { "/preprocess/features",
    "input x float32[n,2]; init w float32[1,2]=1,10; y = Gemm(x, w) transB=1; output y",
    "preprocess x --mean 1,2 --std 2,4", "y=Gemm(x,w,", .feeds = "x=float32[1,2]=3,10", "float32[1,1]=21" },
  { "/preprocess/any-size", "input x float32[n,1,1,2]; init w float32[1,1,1,1]=1; y = Conv(x, w); output y",
    "preprocess x --any-size", "in x:float32[n,1,height,width]",
    .feeds = "x=float32[1,1,2,4]=0,2,4,6,2,4,6,8", "float32[1,1,1,2]=2,6" },
  { "/preprocess/half", "input x float16[2]; y = Neg(x); output y float16[2]",
    "preprocess x --type uint8 --scale 0.5", "to=10", .feeds = "x=uint8[2]=255,2", "float16[2]=-127.5,-1" },
  { "/preprocess/touchy", "input x float32[64]; init k float32[]=1e7; a = Mul(x, k); y = Sin(a); output y",
    "preprocess x --mean 0.3 --scale 0.7", .report = "are unchanged" },
  { "/preprocess/touchy-layer", CONV ("") "; init k float32[]=1e7; a = Mul(y, k); z = Sin(a); output z",
    "preprocess x --mean 0.3 --scale 0.7", .report = "as far as “y”" },
  { "/preprocess/full-width", AS_IS, "preprocess x --mean （1，2，3）", .feeds = "x=float32[1,3,1,2]=zeros",
    "float32[1,3,1,2]=1,1,2,2,3,3" },
  { "/preprocess/unclear", "input x float32[1,3,3,3]; y = Neg(x); output y", "preprocess x --order BGR",
    .refusal = "--channel-axis" },
  { "/preprocess/decimal-comma", AS_IS, "preprocess x --mean 0,5", .refusal = "Decimals have a point" },
  { "/preprocess/zero", AS_IS, "preprocess x --std 1,0,1", .refusal = "--std cannot be 0" },
  { "/preprocess/integers", "input x uint8[2]; y = Identity(x); output y", "preprocess x --scale 0.5",
    .refusal = "cannot hold fractions" },
  { "/preprocess/nothing", AS_IS, "preprocess x --layout NCHW", .refusal = "already" },
  { "/preprocess/open-size", "input x float32[1,3,h,w]; y = Neg(x); output y", "preprocess x --any-size",
    .refusal = "no fixed height" },

  { "/postprocess/softmax", SCORES, "postprocess y softmax", "y=Softmax(y_raw)",
    .feeds = "x=float32[1,3]=0,0,-0.69314718", "float32[1,3]=0.25,0.25,0.5" },
  { "/postprocess/sigmoid", SCORES, "postprocess y sigmoid", .feeds = "x=float32[1,3]=0,-1.0986123,1.0986123",
    "float32[1,3]=0.5,0.75,0.25" },
  { "/postprocess/argmax", SCORES, "postprocess y argmax", "out y:int64[n]",
    .feeds = "x=float32[2,3]=3,1,2,0,5,0", "int64[2]=1,0" },
  { "/postprocess/top-k", "opset 9;" SCORES "; output x", "postprocess y top-k 2",
    "out y:float32[n,2]; out y_indices:int64[n,2]; out x", .feeds = "x=float32[1,3]=3,1,2",
    "float32[1,2]=-1,-2" },
  { "/postprocess/segmentation",
    "opset 11; input x float32[1,1,2,3]; init w float32[4,1,1,1]=random; y = Conv(x, w); output y "
    "float32[1,4,2,3]",
    "postprocess y softmax\npostprocess y argmax --axis 1", "out y:int64[1,2,3]", "along axis 1" },
  { "/postprocess/channels-last",
    "input x float32[1,1,2,3]; init w float32[4,1,1,1]=random; c = Conv(x, w); y = Transpose(c) "
    "perm=[0,2,3,1]; output y",
    "postprocess y argmax", "out y:int64[1,2,3]" },
  { "/postprocess/twice", SCORES, "postprocess y softmax\npostprocess y softmax",
    .report = "probabilities already" },
  { "/postprocess/too-many", SCORES, "postprocess y top-k 4", .refusal = "fewer than 4" },
  { "/postprocess/one-class", "input x float32[n,1]; y = Neg(x); output y", "postprocess y softmax",
    .refusal = "Use sigmoid" },
  { "/postprocess/unclear", "input x float32[1,2,3,4]; y = Neg(x); output y", "postprocess y argmax",
    .refusal = "--axis" },
  { "/postprocess/stray-option", SCORES, "postprocess y softmax --iou 0.5",
    .refusal = "not an option of softmax" },

  /* The second box overlaps the first, and the third is of another class. */
  { "/detections/yolov8", DETECTOR ("n,6,7"), "postprocess y nms", .report = "yolov8, with 2 classes",
    .feeds = "x=float32[1,6,7]=.5,.5,.5,0,0,0,0,.5,.5,.5,0,0,0,0,.5,.4,.5,0,0,0,0,.5,.5,.5,0,0,0,0,.9,.8,.3,"
             "0,0,0,0,0,0,.7,0,0,0,.1",
    "float32[2,7]=0,.25,.25,.75,.75,.9,0,0,.25,.25,.75,.75,.7,1" },
  { "/detections/yolov5", DETECTOR ("n,count,6"), "postprocess y nms --layout yolov5",
    .feeds = "x=float32[2,1,6]=.5,.5,1,1,.2,.9,.5,.5,1,1,.5,.8", "float32[1,7]=1,0,0,1,1,.4,0" },
  { "/detections/two-outputs",
    DETECTOR ("1,count,4") "; input z float32[1,count,2]; s = Clip(z, lo, hi); output s float32[1,count,2]",
    "postprocess y nms --layout corners --scores s --max 1", "; out y:float32[?,7]",
    .feeds = "x=float32[1,2,4]=0,0,.1,.1,.5,.5,1,1 z=float32[1,2,2]=0,.5,0,.6",
    "float32[1,7]=0,.5,.5,1,1,.6,1" },
  { "/detections/which-layout", DETECTOR ("1,20,6"), "postprocess y nms", .refusal = "Say how" },
  { "/detections/logits", "input x float32[1,6,20]; y = Neg(x); output y", "postprocess y nms",
    .refusal = "no probability" },
  { "/detections/no-detector", SCORES, "postprocess y nms", .refusal = "three axes" },
};

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_line_case);
  return g_test_run ();
}

#include "platform/vendor_operators.h"

#include "core/names.h"

#include <stdlib.h>

/* Those of ops-math and ops-nn 9.1.0 that have a test table or a route, whether or not opsrun computes them.
 * They are in the order of name_compare. */
static const char *const lines[] = {
    "11 5 9 Abs Acos AdaCast AdamApplyOne AdamApplyOneWithDecay AdamApplyOneWithDecayAssign AdaptiveAvgPool2d",
    "AdaptiveAvgPool2dGrad AdaptiveAvgPool3d AdaptiveAvgPool3dGrad Add Addcdiv Addcmul AddLayerNorm AddLayerNormQuant",
    "AddN AddRmsNorm AddRmsNormCast AddRmsNormDynamicQuant AddRmsNormQuant Adds AdjacentDifference ApplyAdagradD",
    "ApplyAdam ApplyAdamD ApplyAdamW ApplyAdamWV2 ApplyFtrl ApplyGradientDescent ApplyMomentum ArgMaxV2",
    "ArgMaxWithValue ArgMin ArgMinWithValue ArgSort AscendQuant AscendQuantV2 Asin AssignAdd AssignSub Atan Atanh",
    "AvgPool AvgPool3D AvgPool3DGrad AvgPoolGrad AvgPoolV2Grad Axpy AxpyV2 BatchMatMulV3 BatchNorm BatchNormGrad",
    "BatchNormGradV3 BatchNormV3 BatchToSpaceND BiasAdd BiasAddGrad BinaryCrossEntropy BinaryCrossEntropyGrad",
    "Bincount BitwiseAnd BitwiseOr BitwiseXor BnTrainingUpdateV2 BnTrainingUpdateV3 BroadcastGradientArgs BroadcastTo",
    "BucketizeV2 Cast Cdist Ceil ChamferDistance CircularPad ClipByNormNoDivSum ClipByValue ClipByValueV2 ConcatD",
    "ConcatDV2 ConcatOffset ConcatV2 ConfusionTransposeD Conv2dv2 Conv3dBackpropFilterV2 Conv3dBackpropInputV2",
    "Conv3dTransposeV2 Conv3dv2 Cos CrossEntropyLoss CrossEntropyLossGrad CrossEntropySumExpAndIndexLogit CtcLossV2",
    "Cumsum DataCompare DeepNorm DepthToSpace DequantSwigluQuant Diag DiagFlat DiagPart DiagV2 Div DivNoNan Dot",
    "DropOutDoMask DropOutDoMaskV3D DropOutV3 DynamicBlockMxQuant DynamicBlockQuant DynamicMxQuant",
    "DynamicMxQuantWithDualAxis DynamicQuant DynamicQuantUpdateScatter DynamicQuantUpdateScatterV2 DynamicQuantV2",
    "DynamicStitch Eltwise Elu EluGrad EluGradV2 EmbeddingBag EmbeddingDenseGrad EmbeddingDenseGradV2 Equal Erf Erfc",
    "Exp Expand Expm1 ExtendConv2d Eye FastGelu FastGeluGrad Fill Fills Floor FloorDiv FloorMod ForeachAddcmulScalar",
    "ForeachAddScalar ForeachAddScalarList ForeachDivScalar ForeachDivScalarList ForeachLerpScalar ForeachMulScalar",
    "ForeachMulScalarList ForeachNonFiniteCheckAndUnscale ForeachNorm ForeachSqrt FusedCrossEntropyLossWithMaxSum",
    "FusedMatMul FusedMulAddN FusedMulAddNL2loss GatherElements GatherNd GatherV2 Gcd GeGluGradV2 GeGluV2 Gelu",
    "GeluGrad GeluGradV2 GeluQuant GeluV2 Generators Ger GetShape GlobalLpPool Glu Greater GreaterEqual",
    "GroupedBiasAddGrad GroupedDynamicBlockQuant GroupedDynamicMxQuant GroupNorm GroupNormGrad GroupNormSilu",
    "GroupNormV2 HardSigmoid HardtanhGrad HistogramV2 Im2col Index IndexFill IndexFillD IndexPutV2 IndexPutWithSortV2",
    "InInferV2 InplaceAdd InplaceAddRmsNorm InplaceApplyKerasMomentum InplaceIndexAdd InplaceSub InstanceNorm",
    "InstanceNormGrad InTrainingUpdateGrad Invert IsClose IsFinite IsInf IsNan IsNegInf IsPosInf KlDivLossGrad",
    "KLDivV2 L1LossGrad L2Loss L2NormalizeGrad LayerNorm LayerNormGrad LayerNormGradV3 LayerNormV3 LayerNormV4",
    "LeakyRelu LeakyReluGrad Lerp Less LessEqual LinSpace Log Log1p LogicalAnd LogicalNot LogicalOr LogSigmoid",
    "LogSigmoidGrad LogSoftmaxGrad LogSoftmaxV2 LpLoss LpNormUpdate LpNormV2 MapIndex MaskedFill MaskedScale",
    "MaskedScatter MaskedScatterWithPosition MaskedSelect MaskedSelectV3 MatMul MatMulV2 MatMulV3 MatrixSetDiag",
    "MatrixSetDiagV2 Maximum MaxPool3D MaxPoolGrad MaxPoolGradWithArgmax MaxPoolGradWithArgmaxV3 MaxPoolV2 MaxPoolV3",
    "MaxPoolWithArgmax MaxPoolWithArgmaxV3 Minimum MirrorPad Mish MishGrad Mod MseLoss MseLossGrad Mul Muls Mvnv2",
    "MxToBlockMxQuant NanToNum Neg NllLoss NllLossGrad NonZero NotEqual OneHot OnesLike Pack Pad Padding PadV2 PadV3",
    "PadV3Grad PopulationCount Pow Power Prelu QuantBatchMatmulV3 QuantBatchMatmulV4 QuantConv3d Quantize QuantMax",
    "QuantUpdateScatter RadixTopK RaggedBinCount RandomStandardNormalV2 Range RealDiv ReduceAll ReduceAny",
    "ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceStdV2 ReduceSum ReduceVar Reductions Relu",
    "ReluGrad ReluGradV2 ReluV2 RepeatInterleave RepeatInterleaveGrad Reshape ReverseV2 RightShift RmsNorm",
    "RmsNormGrad Roll Round Rsqrt RsqrtGrad Scatter ScatterAdd ScatterAddWithSorted ScatterElements ScatterElementsV2",
    "ScatterNd ScatterNdAdd ScatterNdMax ScatterNdMin ScatterNdUpdate ScatterUpdate SegmentSum Select SelectV2",
    "Sigmoid SigmoidGrad Sign Signbit SignBitsPack SiluGrad SimThreadExponential Sin Sinc Slice SliceV2",
    "SmoothL1LossGradV2 SmoothL1LossV2 Softmax SoftmaxCrossEntropyWithLogits SoftmaxGrad SoftmaxGradExt SoftmaxV2",
    "Softplus Sort SpaceToBatchND SpaceToDepth SparseSegmentMean SparseSlice SparseSoftmaxCrossEntropyWithLogits",
    "SparseTensorDenseMatMul SparseToDense Split SplitV Sqrt SqrtGrad Square SquaredDifference SquareSumAll",
    "SquareSumV1 StatelessDropOutGenMask StatelessRandperm StridedSlice StridedSliceAssignV2 StridedSliceV2",
    "StridedSliceV3 Sub SwiGlu SwiGluGrad SwigluGroup SwigluGroupQuant Swish SwishGrad SyncBatchNormBackwardElemt",
    "SyncBatchNormBackwardReduce SyncBatchNormGatherStats Tanh TanhGrad TensorEqual TensorMove ThresholdV2 Tile TopK",
    "TopKV2 TopKV3 TransData Transpose TransposeV2 Tril Triu Trunc TruncateDiv TruncateMod UniqueConsecutive Unpack",
    "UnsortedSegmentMin UnsortedSegmentSum WeightQuantBatchMatmulV2 ZerosLike",
    NULL};

const char *const *vendor_operator_names(void) {
    static char **names;
    if (!names) {
        g_autofree char *text = g_strjoinv(" ", (char **)lines);
        names = g_strsplit(text, " ", -1);
    }
    return (const char *const *)names;
}

static int to_name(const void *word, const void *name) {
    return name_compare(word, *(const char *const *)name);
}

const char *vendor_operator(const char *word) {
    static size_t count;
    const char *const *names = vendor_operator_names();
    count = count ? count : g_strv_length((char **)names);
    const char *const *found = bsearch(word, names, count, sizeof *names, to_name);
    return found ? *found : NULL;
}

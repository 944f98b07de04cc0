"""The parts that a saved model of any material may hold. A material adds its own as `Material.stored_parts`.

An estimator's `fields` are its recipe, from which explanations fit it again. What it `learnt` gives its predictions.
"""

from nearfield.model.schema import Part

PARTS = [
    # The model, and what it reads
    Part(
        "model",
        "nearfield.model.model:Model",
        "name material=domain reader target predictor applicability uncertainty evidence simulated settings lowest",
        unsaved="source",
        neutral={"lowest": float("-inf")},
    ),
    Part("target", "nearfield.model.target:Target", "name unit transform"),
    Part("column reader", "nearfield.model.reader:ColumnReader", "space"),
    Part("space", "nearfield.models.features:FeatureSpace", "features"),
    Part("feature", "nearfield.models.features:Feature", "name role=kind unit log levels"),
    # How far it can be trusted, and where
    Part(
        "evidence",
        "nearfield.model.model:Evidence",
        "measurements=data neighbours groups by_source held_out held_out_distance noise noise_freedom beats_constant "
        "own_sources",
        neutral={"own_sources": None},
    ),
    Part("own sources", "nearfield.model.own_source:OwnSources", "offsets factors intervals held_out distance"),
    Part(
        "measurements",
        "nearfield.model.dataset:Dataset",
        "reader target inputs=X values=y censoring rows labels replicates sources source_names samples",
        unsaved="source_column notes warnings details columns unscored",
        neutral={"source_names": [], "samples": None},
    ),
    Part(
        "neighbours",
        "nearfield.validation.neighbours:Neighbours",
        "space inputs=X positions floors centres spreads count",
    ),
    Part(
        "intervals",
        "nearfield.validation.intervals:Intervals",
        "above below growth tilt centre_range mean_square_error noise least_model_share",
        neutral={"least_model_share": 0.1},
    ),
    Part("errors of log odds", "nearfield.validation.log_odds:LogOddsErrors", "constant quadratic usual_distance"),
    Part("ranges", "nearfield.validation.applicability:Applicability", "space low high gaps_allowed farthest"),
    # Preparing the features
    Part("predictor", "nearfield.model.predictor:Predictor", "steps estimator"),
    Part(
        "imputation",
        "nearfield.curation.imputation:Imputer",
        "space models folds seed=random_state",
        learnt="columns log_floors lowest highest means spreads precision regressors",
    ),
    Part(
        "elimination",
        "nearfield.curation.elimination:Elimination",
        "space keep rest",
        learnt="kept",
        neutral={"rest": None},
    ),
    Part(
        "encoding",
        "nearfield.models.encoded:Encoded",
        "estimator space descriptors baseline",
        learnt="estimator log_floors kept origins medians absolute_zeros fitted_baseline=baseline",
        neutral={"absolute_zeros": {}, "fitted_baseline": None},
    ),
    # Starting from another model
    Part("start", "nearfield.models.start:Start", "knowledge", learnt="which logged floors slopes offset bounds"),
    Part(
        "known quantity",
        "nearfield.models.start:KnownQuantity",
        "title log typical_error cost any_decade",
        unsaved="mimicked",
    ),
    Part("shy correction", "nearfield.models.shy:Shy", "estimator", learnt="estimator share"),
    Part("anchors", "nearfield.models.anchors:Anchors", "points values elsewhere reach"),
    Part("translation", "nearfield.study.model_knowledge:Translation", "weights offsets fractions levels"),
    Part(
        "knowledge of a model",
        "nearfield.study.model_knowledge:ModelKnowledge",
        "predictor translation factor lacking trials spreads corrections quantities",
    ),
    # Estimators
    Part(
        "polynomial",
        "nearfield.models.mixture:MixtureModel",
        "quadratic significance terms",
        learnt="terms coefficients=coef",
    ),
    Part(
        "gaussian process",
        "nearfield.models.gaussian_process:GaussianProcess",
        "kernel noise kernel_settings=hyperparameters seed=random_state",
        learnt="input_means=x_mean input_scales=x_scale value_mean=y_mean value_scale=y_scale "
        "kernel_settings=hyperparameters centres weights intercept_variance",
        neutral={"intercept_variance": 1.0},
    ),
    Part(
        "support vectors",
        "nearfield.models.svm:SupportVectors",
        "cost epsilon length_scale seed=random_state",
        learnt="input_count=n_features_in length_scales centres weights intercept",
    ),
    Part(
        "local planes",
        "nearfield.models.local_linear:LocalLinear",
        "bandwidth shrinkage seed=random_state",
        learnt="input_means=x_mean rotation window plane centres residuals most_slopes",
        neutral={"most_slopes": 20},
    ),
    Part(
        "network",
        "nearfield.models.network:NeuralNetwork",
        "hidden steps learning_rate decay seed=random_state",
        learnt="input_means=x_mean input_scales=x_scale value_mean=y_mean value_scale=y_scale weights biases",
    ),
    Part(
        "boosted trees",
        "nearfield.models.trees:BoostedTrees",
        "library trees learning_rate depth min_leaf l2 row_fraction column_fraction loss seed=random_state",
        learnt="centre scale booster",
    ),
    Part(
        "forest",
        "nearfield.models.trees:RandomForest",
        "trees min_leaf row_fraction column_fraction seed=random_state",
        learnt="centre scale booster",
    ),
    Part("robust line", "nearfield.models.robust_trees:RobustLine", "penalty", learnt="terms coefficients=coef"),
    Part("line and trees", "nearfield.models.robust_trees:RobustTrees", "seed=random_state", learnt="line trees"),
    # Estimators made of others
    Part(
        "temperature law",
        "nearfield.models.temperature:TemperatureLaw",
        "level slope column curved scale offset",
        learnt="reference T0 coupling common_slope level slope",
    ),
    Part("bent scale", "nearfield.models.bent:Bent", "estimator bend", learnt="centre bend estimator"),
    Part("log odds", "nearfield.models.calibrated:LogOdds", "quadratic", learnt="terms coefficients=coef"),
    Part(
        "calibration",
        "nearfield.models.calibrated:Calibrated",
        "members seed=random_state",
        learnt="scorers slopes intercept",
    ),
    Part("mean", "nearfield.models.mean:MeanOf", "members", learnt="members"),
    Part(
        "blend",
        "nearfield.models.blend:Blend",
        "members folds seed=random_state must_win favoured",
        learnt="members weights",
        neutral={"must_win": [], "favoured": []},
    ),
    Part("blend on extremes", "nearfield.validation.extremes:ExtremesBlend", "members space", learnt="members weights"),
    Part(
        "tuning",
        "nearfield.validation.swarm:SwarmTuned",
        "estimator budget folds seed=random_state",
        learnt="estimator",
    ),
    Part(
        "tuning on extremes",
        "nearfield.validation.extremes:ExtremesTuned",
        "estimator space budget seed=random_state",
        learnt="estimator",
    ),
]

import pytest

FOUND = {
    "EGFR exon 19 deletion (p.E746_A750del) detected.": {"EGFR": ("exon19del",)},
    "EGFR L858R, ALK negative, ROS1 negative.": {"EGFR": ("L858R",)},
    "EGFR: positive for exon 21 L858R; negative for T790M.": {"EGFR": ("L858R",)},
    "EGFR L858R without T790M.": {"EGFR": ("L858R",)},
    "Sequencing shows an exon 20 insertion in EGFR.": {"EGFR": ("exon20ins",)},
    "EGFR NM_005228.5 c.2300_2308dup p.A767_V769dup, VAF 21%": {"EGFR": ("exon20ins",)},
    "EGFR exon 20 p.S768I and exon 18 p.G719A.": {"EGFR": ("S768I", "G719X")},
    "EGFR c.2573T>G p.(Leu858Arg) was identified.": {"EGFR": ("L858R",)},
    "Known EGFR-mutant lung adenocarcinoma.": {"EGFR": ("mutation",)},
    "EGFR testing showed del19.": {"EGFR": ("exon19del",)},
    "EGFR Ex19del +ve, ALK -ve": {"EGFR": ("exon19del",)},
    "Exon 19 deletion ....... Detected\nExon 20 T790M .......... Not detected": {"EGFR": ("exon19del",)},
    "EGFR exon 19 deletion\nNot detected\nEGFR L858R\nDetected\nEGFR T790M\nNot detected": {"EGFR": ("L858R",)},
    "Gene | Variant | Result\nEGFR | L858R | Not detected\nKRAS | G12C | Detected": {"KRAS": ("G12C",)},
    "Positive: KRAS G12C\nNegative: EGFR, ALK, ROS1, BRAF V600E": {"KRAS": ("G12C",)},
    "KRAS G12C, TP53 R273H, STK11 loss; no EGFR, ALK or ROS1 alteration.": {"KRAS": ("G12C",)},
    "NGS: KRAS p.G12C and TP53 mutations. EGFR/ALK/ROS1 wild type.": {"KRAS": ("G12C",)},
    "ALK+ NSCLC.": {"ALK": ("fusion",)},
    "ALK FISH\nResult: POSITIVE": {"ALK": ("fusion",)},
    "ALK (D5F3): strong granular staining, positive. ROS1: negative.": {"ALK": ("fusion",)},
    "FISH is positive for ROS1 rearrangement and negative for ALK.": {"ROS1": ("fusion",)},
    "Fusion detected: CD74::ROS1": {"ROS1": ("fusion",)},
    "RET / KIF5B(15)-RET(12) fusion / Tier I": {"RET": ("fusion",)},
    "RNA panel: TPM3-NTRK1.": {"NTRK": ("fusion",)},
    "BRAF V600E mutation present.": {"BRAF": ("V600E",)},
    "METex14 skipping.": {"MET": ("exon14skip",)},
    "MET c.3028+1G>T splice site variant.": {"MET": ("exon14skip",)},
    "HER2 exon 20 insertion (Y772_A775dup).": {"ERBB2": ("exon20ins",)},
    "ERBB2 p.S310F, pathogenic.": {"ERBB2": ("other",)},
    "EGFR L858R detected, which is associated with response to osimertinib.": {"EGFR": ("L858R",)},
    "EGFR del19 with acquired T790M and MET amplification.": {
        "EGFR": ("exon19del", "T790M"),
        "MET": ("amplification",),
    },
    "Non-small cell lung cancer with EGFR L858R.": {"EGFR": ("L858R",)},
    "The T790M mutation is no longer detected; EGFR L858R persists.": {"EGFR": ("L858R",)},
    "EGFR Mutation Analysis\nRESULT: MUTATION DETECTED": {"EGFR": ("mutation",)},
    "Gene\tResult\nEGFR\tNot detected\nALK\tNot detected\nRET\tFusion detected\nMET\tNot detected": {
        "RET": ("fusion",)
    },
    "ALK IHC equivocal (2+), FISH positive.": {"ALK": ("fusion",)},
    "基因检测示EGFR基因21号外显子L858R突变，ALK、ROS1阴性。": {"EGFR": ("L858R",)},
    "检出EGFR 20外显子插入突变，未检出T790M。": {"EGFR": ("exon20ins",)},
    "EGFR（-），ALK（+），ROS1（-）": {"ALK": ("fusion",)},
    "基因檢測：EGFR Exon 19 缺失突變陽性，ALK 陰性。": {"EGFR": ("exon19del",)},
    "EGFR野生型 ALK融合阳性 ROS1阴性": {"ALK": ("fusion",)},
    "EGFR -ve, ALK +ve": {"ALK": ("fusion",)},
    "ROS1 stain positive, confirmed by FISH.": {"ROS1": ("fusion",)},
    "EGFR mutation (a point mutation in exon 21).": {"EGFR": ("sensitising",)},
    "CDX2 negative and the panel shows a KRAS G12C mutation": {"KRAS": ("G12C",)},
    "ALK: ☐ negative ☑ positive": {"ALK": ("fusion",)},
    "组织外送检测示EGFR L858R突变。": {"EGFR": ("L858R",)},
    "ALK融合阳性，未见其他ALK突变。": {"ALK": ("fusion",)},
}

NONE_FOUND = [
    "EGFR, ALK and ROS1 are negative.",
    "EGFR-, ALK-, ROS1-.",
    "Negative for EGFR, ALK, ROS1, BRAF V600E, MET exon 14 skipping and RET.",
    "No EGFR mutation, ALK fusion, or ROS1 fusion was detected.",
    "EGFR: no mutation detected. ALK: no rearrangement identified.",
    "EGFR, ALK: no abnormality detected.",
    "Panel arranged by her son: no EGFR or ALK alteration.",
    "EGFR mutation: Not detected\nALK rearrangement: Not detected",
    "EGFR negative (exon 19 deletion, L858R). ALK negative.",
    "EGFR, ALK, ROS1, BRAF V600E, KRAS G12C: all negative.",
    "NGS: no actionable alterations.",
    "No driver mutation was found (EGFR, ALK, ROS1, KRAS and BRAF tested).",
    "KRAS G12D. EGFR and ALK wild type.",
    "NGS found KRAS p.Gly12Val only; no targetable alterations.",
    "BRAF G469A (non-V600). EGFR/ALK negative.",
    "EGFR p.V742I, a variant of uncertain significance. No actionable mutations.",
    "No actionable variants.\nVariants of unknown significance: ALK R1061Q; RET fusion.",
    "EGFR and ALK negative. Tumors with an EGFR exon 19 deletion respond to osimertinib.",
    "EGFR and ALK negative.\n\nMethodology:\nThe assay detects EGFR L858R, T790M and KRAS G12C.",
    "EGFR and ALK negative. Her mother had EGFR-mutant lung cancer.",
    "EGFR and ALK negative. History of HER2-positive breast cancer.",
    "EGFR and ALK negative. We met today; eGFR 72.",
    "EGFR and ALK negative. RET point mutation M918T.",
    "Mutations were not identified in EGFR or KRAS. Fusions involving ALK, ROS1 and RET were absent.",
    "No variants of clinical significance were detected in the genes analysed (EGFR, ALK, BRAF, MET, ERBB2).",
    "EGFR by PCR\nResult: No mutation detected\n\nALK FISH\nInterpretation: No rearrangement identified.",
    "Next generation sequencing\nSpecimen adequate.\nNo mutations detected.",
    "EGFR negative. ALK negative. Mutations tested: G719X, exon 19 deletions, S768I, T790M, L858R.",
    "ROS1 IHC positive but FISH negative for rearrangement. EGFR, ALK negative.",
    "组织NGS未见EGFR、ALK、ROS1、MET、RET、BRAF、KRAS等驱动基因改变。",
    "分子：EGFR、ALK、ROS1、KRAS、BRAF、MET、RET未见异常。",
    "驱动基因阴性。",
    "肺癌11基因：全部检测位点均为阴性（含EGFR、ALK、ROS1）。",
    "EGFR/ALK -ve.",
    "EGFR and ALK negative. FISH shows a ratio of EGFR to centromere of 1.1, and intact ALK fusion signals.",
    "EGFR: 0. ALK: 0.",
    "EGFR, ALK and RET without alteration.",
    "Sequencing found only a TP53 variant.",
    "NGS showed nothing targetable.",
    "EGFR [ ] positive [x] negative\nALK [ ] positive [x] negative",
    "EGFR and ALK negative. ROS1 IHC 1+, FISH negative.",
    "EGFR and ALK negative. MET low-level amplification.",
    "EGFR and ALK negative. ALK rearrangements are mutually exclusive with KRAS mutations.",
    "测序未检出EGFR、ALK等驱动基因改变。",
    "两份标本测序，均未检出EGFR、ALK、RET等可用药突变。",
    "EGFR、ALK、MET都没有突变。",
]

NOT_KNOWN = {
    "EGFR, ALK and ROS1 are pending.": "results are pending",
    "EGFR, ALK, PD-L1 pending.": "results are pending",
    "Tissue sent for EGFR mutation and ALK fusion testing.": "results are pending",
    "EGFR, ALK and ROS1 negative; NGS pending.": "results are pending",
    "基因检测已送检，结果未回。": "results are pending",
    "EGFR mutation analysis: negative.": "no result for ALK",
    "MRN: EX-207761. Accession EX 19.": "no result for EGFR or ALK",
    "ALK negative.": "no result for EGFR",
    "Insufficient tissue for EGFR and ALK.": "no result for EGFR or ALK",
    "If an EGFR mutation is found she will have osimertinib.": "no result for EGFR or ALK",
    "Recommend EGFR mutation analysis.": "no result for EGFR or ALK",
    "ROS1 IHC positive, to be confirmed.": "no result for EGFR or ALK",
    "免疫组化：TTF-1(+)，EGFR(+)，HER2(1+)，c-Met(2+)。": "no result for EGFR or ALK",
    "建议完善EGFR、ALK基因突变检测。": "no result for EGFR or ALK",
    "Plasma ctDNA: no actionable alterations.": "none was found in plasma, which does not rule one out",
    "No molecular testing so far.": "no result for EGFR or ALK",
    "No EGFR testing. ALK negative.": "no result for EGFR",
    "The family declined NGS.": "no result for EGFR or ALK",
    "患者不做基因检测。": "no result for EGFR or ALK",
    "分子检测：未开展": "no result for EGFR or ALK",
    "基因结果还没回来。": "results are pending",
}

PD_L1 = {
    "PD-L1 (22C3) TPS 60%.": 60,
    "PD-L1 TPS <1%.": 0,
    "PD-L1 TPS ≥50%.": 50,
    "PD-L1 1-49%.": 1,
    "PD-L1 negative.": 0,
    "PDL1 SP263: less than 1% of tumour cells.": 0,
    "PD-L1 28-8: 5 percent.": 5,
    "PD-L1 CPS 85, TPS 80.": 80,
    "PD-L1 IHC 22C3 pharmDx\nTumor Proportion Score: 35%\nTPS <1%: none; TPS ≥50%: high": 35,
    "PD-L1 (SP263)\nResult: 70%": 70,
    "About 90% of tumor cells express PD-L1.": 90,
    "PD-L1 pending; Ki-67 40%.": None,
    "PD-L1 not done, FEV1 62%.": None,
    "PD-L1 <50%.": None,
    "If PD-L1 is over 50% we will give pembrolizumab.": None,
    "No prior PD-L1 inhibitor.": None,
    "PD-L1（SP263）：TC 60%，IC 5%": 60,
    "PD-L1表达阴性。": 0,
    "PD-L1(22C3)(TPS约15%)": 15,
    "PD-L1 (cut-off 1%): 45%.": 45,
    "PD-L1 is seventy-five per cent.": 75,
    "PD-L1 was zero.": 0,
    "PD-L1为百分之三十五。": 35,
    "PD-L1已于9日送检。": None,
}


@pytest.mark.parametrize(("text", "alterations"), FOUND.items())
def test_a_driver_is_read_with_its_exact_alteration(profile_of, text, alterations):
    profile = profile_of(text)
    assert {marker.gene: marker.alterations for marker in profile.biomarkers if marker.actionable} == alterations
    assert profile.drivers.value == tuple(alterations)
    assert all(quote.quote in text for quote in profile.drivers.evidence)


@pytest.mark.parametrize("text", NONE_FOUND)
def test_tested_with_no_driver_is_an_empty_list(profile_of, text):
    assert profile_of(text).drivers.value == ()


@pytest.mark.parametrize(("text", "why"), NOT_KNOWN.items())
def test_pending_or_untested_is_not_negative(profile_of, text, why):
    drivers = profile_of(text).drivers
    assert (drivers.value, drivers.why) == (None, why)


def test_each_gene_has_its_own_result(profile_of):
    profile = profile_of("EGFR negative. ALK pending. ROS1 not tested. MET amplification equivocal. KRAS G12D.")
    assert {marker.gene: marker.result for marker in profile.biomarkers} == {
        "EGFR": "negative",
        "ALK": "pending",
        "ROS1": "not_tested",
        "MET": "uncertain",
        "KRAS": "positive",
    }


@pytest.mark.parametrize(("text", "score"), PD_L1.items())
def test_pd_l1(profile_of, text, score):
    assert profile_of(text).pd_l1.value == score


@pytest.mark.parametrize(
    ("notes", "drivers"),
    [
        (["NGS is pending.", "NGS: no actionable alterations."], ()),
        (["EGFR is pending.", "EGFR L858R detected."], ("EGFR",)),
        (["ALK IHC positive. EGFR negative.", "ALK FISH negative."], ()),
        ([("2024-01-10", "EGFR L858R detected."), ("2024-09-01", "Plasma ctDNA: EGFR not detected.")], ("EGFR",)),
        (["Pathology\nEGFR L858R detected. ALK negative.\nAmended report: EGFR negative; specimens were swapped."], ()),
    ],
)
def test_the_later_or_better_test_stands_in_any_order(profile_of, notes, drivers):
    assert profile_of(*notes).drivers.value == profile_of(*reversed(notes)).drivers.value == drivers


def test_a_result_copied_forward_does_not_displace_a_newer_one(profile_of):
    profile = profile_of(
        ("2023-01-10", "Clinic note. PD-L1 TPS 5%."),
        ("2024-02-01", "Pathology, liver biopsy. PD-L1 TPS 70%."),
        ("2024-03-01", "Clinic note. PD-L1 TPS 5%."),
    )
    assert profile.pd_l1.value == 70
